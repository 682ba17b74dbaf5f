// Under the strict parser every command-line parameter is a string, and 'false' would be true.
def isOn(value) {
    def text = "${value}".toLowerCase()
    if (!(text in ['true', 'false'])) {
        error("'${value}' was given to a switch. Give true or false.")
    }
    return text == 'true'
}

def quoted(value) {
    return "'" + "${value}".replace("'", "'\\''") + "'"
}

// Parameters as the commands' options. Unset ones are left out, so defaults live in Python alone.
def options(values, switches) {
    def given = values.findAll { _name, value -> value != null }.collect { name, value -> "--${name.replace('_', '-')}=${quoted(value)}" }
    def on = switches.findAll { _name, value -> isOn(value) }.collect { name, _value -> "--${name.replace('_', '-')}" }
    return (given + on).join(' ')
}

// A flag before each of some staged files; nothing if there is none.
def flagged(flag, paths) {
    def all = paths instanceof Path ? [paths] : paths
    return all.collect { path -> "${flag} ${quoted(path)}" }.join(' ')
}

// An empty list is how a process takes "no file".
def optionalFile(path) {
    return path ? file("${path}", glob: false, checkIfExists: true) : []
}

// A file as a sample sheet names it: absolute, a URL, or relative to the sheet.
def sheetFile(sheet, path) {
    return path ==~ /(\/|~\/|\w+:\/\/).*/ ? file(path, glob: false) : sheet.resolveSibling(path).normalize()
}

// A task's cache key does not see src/, so every process takes this as an input.
def sourceDigest() {
    def sources = []
    projectDir.resolve('src').eachFileRecurse { path ->
        if (path.extension in ['py', 'html']) {
            sources << path.text.md5()
        }
    }
    return sources.sort().join().md5()
}

// The files that a run.json lists, as paths in the published folder.
def outputsOf(record, folder) {
    def names = record.exists() ? record.splitJson().find { entry -> entry.key == 'outputs' }?.value ?: [] : []
    return names.collect { name -> folder.resolve(name).normalize() }.findAll { path -> path.startsWith(folder) }
}
