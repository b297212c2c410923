package nyx.deps;

import java.io.File;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** What Maven and Gradle have downloaded. The runner shows both caches read-only, and names them. */
final class Cache {
    private static final String MAVEN = System.getenv("NYX_MAVEN_REPOSITORY");
    private static final String GRADLE = System.getenv("NYX_GRADLE_MODULES");

    private Cache() { }

    /** Null if neither has it. {@code ending} follows the version in the file's name. */
    static File file(Dependency of, String version, String ending) {
        String name = of.artifact + "-" + version + ending;
        for (File folder : folders(of)) {
            File place = new File(folder, version);
            if (new File(place, name).isFile()) {
                return new File(place, name);
            }
            // Gradle has a folder for each file, named after its checksum.
            for (String each : list(place)) {
                if (new File(place, each + "/" + name).isFile()) {
                    return new File(place, each + "/" + name);
                }
            }
        }
        return null;
    }

    static File jar(Dependency of, String version) {
        return file(of, version, (of.classifier.isEmpty() ? "" : "-" + of.classifier) + ".jar");
    }

    /**
     * The highest at hand that {@code wanted} allows: any if it is empty, or a range, or a prefix and a
     * plus.
     */
    static String highest(Dependency of, String wanted) {
        String best = "";
        boolean bestHasJar = false;
        for (File folder : folders(of)) {
            for (String each : list(folder)) {
                boolean hasJar = jar(of, each) != null;
                if (allows(wanted, each) && (hasJar || file(of, each, ".pom") != null)
                        && (best.isEmpty() || (hasJar == bestHasJar ? compare(each, best) > 0 : hasJar))) {
                    best = each;
                    bestHasJar = hasJar;
                }
            }
        }
        return best;
    }

    static boolean isExact(String version) {
        return !version.isEmpty() && !version.matches("[\\[(].*|.*[+$].*|LATEST|RELEASE|latest\\..*");
    }

    static boolean allows(String wanted, String version) {
        if (wanted.endsWith("+")) {
            return version.startsWith(wanted.substring(0, wanted.length() - 1));
        } else if (!wanted.matches("[\\[(].*[\\])]")) {
            return true;
        }
        String[] ends = wanted.substring(1, wanted.length() - 1).replace(" ", "").split(",", -1);
        String high = ends[ends.length - 1];
        return (ends[0].isEmpty() || compare(version, ends[0]) >= (wanted.startsWith("[") ? 0 : 1))
                && (high.isEmpty() || compare(high, version) >= (wanted.endsWith("]") ? 0 : 1));
    }

    /** Part by part. A number is later than none, and none is later than a word such as "beta". */
    static int compare(String one, String other) {
        String[] left = one.split("[.\\-_]");
        String[] right = other.split("[.\\-_]");
        int order = 0;
        for (int i = 0; order == 0 && i < Math.max(left.length, right.length); i++) {
            String first = i < left.length ? left[i] : "0";
            String second = i < right.length ? right[i] : "0";
            order = Boolean.compare(first.matches("\\d+"), second.matches("\\d+"));
            if (order == 0) {
                order = first.matches("\\d+") ? new BigInteger(first).compareTo(new BigInteger(second))
                        : first.compareToIgnoreCase(second);
            }
        }
        return order;
    }

    private static List<File> folders(Dependency of) {
        List<File> folders = new ArrayList<>();
        if (MAVEN != null) {
            folders.add(new File(MAVEN, of.group.replace('.', '/') + "/" + of.artifact));
        }
        if (GRADLE != null) {
            folders.add(new File(GRADLE, "files-2.1/" + of.group + "/" + of.artifact));
        }
        return folders;
    }

    /** The names in a folder, in order; none if it is no folder. */
    static String[] list(File folder) {
        String[] names = folder.list();
        if (names == null) {
            return new String[0];
        }
        Arrays.sort(names);
        return names;
    }
}
