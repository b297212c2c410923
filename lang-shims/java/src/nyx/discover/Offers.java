package nyx.discover;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Chooses the targets, and writes each as the manifest would. */
final class Offers {
    private static final int MOST_CALLERS = 3;

    private final Layout layout;
    private final List<Owner> owners;
    private final Apps apps;
    /** By {@code entry} or {@code app}. Overloads share one. */
    private final Map<String, Offer> offers = new LinkedHashMap<>();
    private final Map<String, List<String>> classpaths = new LinkedHashMap<>();

    private static final class Offer {
        private final Map<String, Object> keys = new LinkedHashMap<>();
        private final Map<String, Object> about = new LinkedHashMap<>();
        private final Set<String> seeds = new LinkedHashSet<>();
        private final Set<Integer> places = new LinkedHashSet<>();
    }

    Offers(Layout layout, List<Owner> owners) {
        this.layout = layout;
        this.owners = owners;
        apps = new Apps(layout, owners);
        spread(false);
        spread(true);
    }

    private List<Member> members() {
        List<Member> all = new ArrayList<>();
        for (Owner owner : owners) {
            all.addAll(owner.members);
            all.add(owner.initialisers);
        }
        return all;
    }

    /** Gives each caller the reason of the nearest member that has one. */
    private void spread(boolean doubtful) {
        Deque<Member> queue = new ArrayDeque<>(members());
        queue.removeIf(each -> each.why == null || each.doubtful != doubtful);
        while (!queue.isEmpty()) {
            Member callee = queue.remove();
            for (Member caller : callee.callers) {
                if (caller.why == null || caller.doubtful && !doubtful) {
                    caller.reaches(callee.why, doubtful);
                    queue.add(caller);
                }
            }
        }
    }

    List<Map<String, Object>> targets() {
        List<Map<String, Object>> targets = new ArrayList<>();
        for (Offer offer : offers.values()) {
            if (!offer.seeds.isEmpty()) {
                offer.keys.put("seeds", offer.seeds);
            }
            if (!offer.places.isEmpty()) {
                offer.about.put("places", offer.places);
            }
            offer.keys.put("about", offer.about);
            targets.add(offer.keys);
        }
        return targets;
    }

    private Offer offer(String key, String value, String module, String why) {
        return offers.computeIfAbsent(value, absent -> {
            Offer offer = new Offer();
            offer.keys.put(key, value);
            if (!value.split(":")[0].endsWith(".java")) {
                offer.keys.put("language", "java");
            }
            if (!classpaths.computeIfAbsent(module, layout::classpath).isEmpty()) {
                offer.keys.put("classpath", classpaths.get(module));
            }
            offer.about.put("why", why);
            return offer;
        });
    }

    private Offer app(String app) {
        Offer offer = offer("app", app, apps.all.get(app), "servlet application");
        if (app.equals(".")) {
            offer.keys.put("name", "servlets");
        }
        return offer;
    }

    private Offer entry(Member member, String otherwise) {
        String returns = Returns.kind(member, layout.dialect);
        String why = returns != null ? "returns " + returns.replaceAll("/.*", "") + " that it builds"
                : member.why != null ? member.why : otherwise;
        Offer offer = offer("entry", member.entry(), layout.moduleOf(member.owner.file), why);
        if (Handlers.isFilled(member)) {
            offer.about.put("handler", true);
        }
        if (returns != null) {
            offer.keys.put("returns", returns);
        }
        Seeds.fromAffixes(member);
        offer.seeds.addAll(member.seeds);
        for (Member other : member.takesText ? List.<Member>of() : member.owner.members) {
            if (other.isConstructor() || other.isSetter) {
                offer.seeds.addAll(other.seeds);
            }
        }
        return offer;
    }

    /** The applications, and the public members that may reach a sink. */
    void addAll(Collection<Map<String, Object>> missed) {
        apps.all.keySet().forEach(this::app);
        for (Member member : members()) {
            if (!member.hasBody || !apps.serving(member).isEmpty()
                    || member.takesRequest() && !appsAbove(member).isEmpty()) {
                continue;
            }
            boolean isOffered = member.isPublic() && member.takesInput()
                    && (member.why != null || Returns.kind(member, null) != null);
            if (isOffered) {
                entry(member, null);
            }
            Map<String, Object> item = Handlers.missed(member, isOffered);
            if (item != null) {
                missed.add(item);
            }
        }
    }

    /** The exports of a class or a package on the class path. False if there is no such thing. */
    boolean addModule(Library library, String name) {
        List<String> classes = library.classesOf(name);
        for (String type : classes) {
            for (String method : library.exports(type)) {
                String sink = library.reach(type, method);
                if (sink != null) {
                    String function = method.equals("<init>") ? type.replaceAll(".*[.$]", "") : method;
                    offer("entry", type + ":" + function, "", "reaches " + sink);
                }
            }
        }
        return !classes.isEmpty();
    }

    /** {@code member}, then those that may call it, the nearest first. */
    private static List<Member> above(Member member) {
        List<Member> all = new ArrayList<>(List.of(member));
        Set<Member> seen = new LinkedHashSet<>(all);
        for (int i = 0; i < all.size(); i++) {
            all.get(i).callers.stream().filter(seen::add).forEach(all::add);
        }
        return all;
    }

    private Set<String> appsAbove(Member member) {
        Set<String> found = new LinkedHashSet<>();
        above(member).stream().filter(Member::isHandler).forEach(each -> found.addAll(apps.serving(each)));
        return found;
    }

    /** The targets that may run a line. */
    void addPlace(int index, String file, long line) {
        String folder = Apps.folder(layout.moduleOf(file));
        if (file.endsWith(".jsp") && apps.all.containsKey(folder)) {
            app(folder).places.add(index);
        }
        Member inside = null;
        for (Member each : members()) {
            if (each.owner.file.equals(file) && each.firstLine <= line && line <= each.lastLine
                    && (inside == null
                            || each.lastLine - each.firstLine < inside.lastLine - inside.firstLine)) {
                inside = each;
            }
        }
        if (inside == null) {
            return;
        }
        appsAbove(inside).forEach(app -> app(app).places.add(index));
        above(inside).stream().skip(1)
                .filter(each -> each.isPublic() && each.takesInput() && apps.serving(each).isEmpty())
                .limit(MOST_CALLERS).forEach(each -> entry(each, "may run the line").places.add(index));
        if (inside.hasBody && apps.serving(inside).isEmpty()) {
            Offer offer = entry(inside, "holds the line");
            offer.places.add(index);
            if (!inside.isPublic()) {
                offer.about.put("private", true);
            }
        }
    }
}
