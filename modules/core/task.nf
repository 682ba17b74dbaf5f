// All that a process includes. Keep it short: Nextflow 24.10 compiles a file anew for each include.

def quoted(value) {
    return "'" + "${value}".replace("'", "'\\''") + "'"
}

// A flag before each of some staged files; nothing if there is none.
def flagged(flag, paths) {
    def all = paths instanceof Path ? [paths] : paths
    return all.collect { path -> "${flag} ${quoted(path)}" }.join(' ')
}

// A stage's image: a file for Apptainer, unless a registry is given, and otherwise a tag.
// Without `localhost`, an engine that lacks the image would fetch a stranger's of that name.
def image(name) {
    def version = workflow.manifest.version
    if (params.registry || !readsImageFiles()) {
        return "${"${params.registry ?: 'localhost'}".replaceAll('/$', '')}/txinfer-${name}:${version}".toString()
    }
    return file("${params.images ?: projectDir.resolve('containers/images')}", glob: false).resolve("txinfer-${name}-${version}.sif").toString()
}

def readsImageFiles() {
    return workflow.containerEngine in ['apptainer', 'singularity']
}
