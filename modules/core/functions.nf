include { quoted } from './task'

// Under the strict parser every command-line parameter is a string, and 'false' would be true.
def isOn(value) {
    def text = "${value}".toLowerCase()
    if (!(text in ['true', 'false'])) {
        error("'${value}' was given to a switch. Give true or false.")
    }
    return text == 'true'
}

// Parameters as the commands' options. Unset ones are left out, so defaults live in Python alone.
def options(values, switches) {
    def given = values.findAll { _name, value -> value != null }.collect { name, value -> "--${name.replace('_', '-')}=${quoted(value)}" }
    def on = switches.findAll { _name, value -> isOn(value) }.collect { name, _value -> "--${name.replace('_', '-')}" }
    return (given + on).join(' ')
}

def mixed(channels) {
    return channels.inject(channel.empty()) { all, one -> all.mix(one) }
}

// An empty list is how a process takes "no file".
def optionalFile(path) {
    return path ? file("${path}", glob: false, checkIfExists: true) : []
}

// The parameters that are set, each as its file.
def givenFiles(parameters) {
    return parameters.findAll { _name, path -> path }.collectEntries { name, path -> [name, optionalFile(path)] }
}

def filesIn(folder, names) {
    return names.collectEntries { key, name -> [key, folder.resolve(name)] }
}

// Not every file system resolves an empty name to the folder itself.
def subfolder(folder, name) {
    return name ? folder.resolve(name) : folder
}

// A file as a sample sheet names it: absolute, a URL, or relative to the sheet.
def sheetFile(sheet, path) {
    return path ==~ /(\/|~\/|\w+:\/\/).*/ ? file(path, glob: false) : sheet.resolveSibling(path).normalize()
}

// A task's cache key does not see src/, so every process takes this as an input. Python's `source_digest`
// computes the same, and so refuses an image of other code.
def sourceDigest() {
    def sources = []
    projectDir.resolve('src').eachFileRecurse { path ->
        if (path.extension in ['py', 'html', 'stan', 'npz']) {
            sources << path.bytes.sha256()
        }
    }
    return sources.sort().join().sha256()
}

// The files that a run.json lists, as paths in the published folder.
def outputsOf(record, folder) {
    def names = record.exists() ? record.splitJson().find { entry -> entry.key == 'outputs' }?.value ?: [] : []
    return names.collect { name -> folder.resolve(name).normalize() }.findAll { path -> path.startsWith(folder) }
}

def listedSamples(json) {
    return json.splitJson().find { entry -> entry.key == 'samples' }.value
}

// The message for the first listed file that is missing, or null. The caller raises it, because Nextflow 24.10
// hides the text of an error that a function raises inside an operator.
def missingFile(json, sheet) {
    def absent = listedSamples(json).collectMany { sample -> sample.files }.find { entry -> !sheetFile(sheet, entry.path).isFile() }
    return absent ? "${sheet}, row ${absent.row}, column '${absent.column}': there is no file ${absent.path}. Give a path relative to the sheet's folder." : null
}

// The samples that a check listed, each with its files by column.
def samplesOf(json, sheet) {
    return listedSamples(json).collect { sample ->
        def files = sample.files
            .groupBy { entry -> entry.column }
            .collectEntries { column, entries -> [column, entries.collect { entry -> sheetFile(sheet, entry.path) }] }
        sample + [files: files]
    }
}

// S3 has no links, and no way to ask for them.
def realPath(path) {
    return path.scheme == 'file' ? path.toRealPath() : path
}

// What the last run published, and this one neither reads nor writes, must not stay beside the new results.
// It hands the record on, so that the index page is made after it.
def removeStale(earlier, record, folder, inputs) {
    def stale = (earlier.toSet() - outputsOf(record, folder).toSet()).findAll { path -> path.exists() }
    def read = stale ? inputs.collect { path -> realPath(path) }.toSet() : []
    stale.findAll { path -> !(realPath(path) in read) && !(realPath(path.parent) in read) }.each { path -> path.delete() }
    log.info("Report: ${folder.resolve('report.html').toUriString()}")
    return record
}
