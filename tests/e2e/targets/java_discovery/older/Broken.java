public class Broken {
    void half(String name {
}
