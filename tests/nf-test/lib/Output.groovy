// Reading what a task wrote.
class Output {
    // The path among a channel's items, however they are nested, that has this name.
    static String named(items, String name) {
        def found = [items].flatten().findAll { item -> "${item}".endsWith("/${name}") }
        assert found.size() == 1
        return found.first()
    }

    // A table's rows, each by its columns' names.
    static List<Map> rows(path) {
        def lines = new File("${path}").readLines().collect { line -> line.split('\t', -1).toList() }
        return lines.tail().collect { cells -> [lines.head(), cells].transpose().collectEntries() }
    }

    static List<Map> rows(items, String name) {
        return rows(named(items, name))
    }

    static List<String> fastaNames(path) {
        return new File("${path}").readLines().findAll { line -> line.startsWith('>') }.collect { line -> line.substring(1) }
    }

    // The modes of the simulated cruise's species that has one at each station.
    static List<String> mutabilis(List<Map> consensus) {
        return consensus.findAll { row -> row.species == 'Fictomonas mutabilis' }.consensus
    }
}
