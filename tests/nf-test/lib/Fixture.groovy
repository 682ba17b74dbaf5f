// What fixtures.py has written, as the code by which a test's input names it.
class Fixture {
    static String location(String name) {
        return new File(".nf-test/fixtures/${name}").absolutePath
    }

    static String file(String name) {
        return "file('${location(name)}', checkIfExists: true)"
    }

    static String files(String pattern) {
        return "files('${location(pattern)}', checkIfExists: true).sort()"
    }
}
