import java.io.File;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.FilenameUtils;

class Main {
    public static void main(String[] args) throws Exception {
        System.out.println(read(args[0]));
    }

    static String read(String name) throws Exception {
        return FileUtils.readFileToString(new File("notes", name), "UTF-8");
    }

    static String ending(String name) {
        return FilenameUtils.getExtension(name);
    }
}
