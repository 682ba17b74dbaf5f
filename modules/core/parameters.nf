def parameterGroups() {
    return projectDir.resolve('nextflow_schema.json').splitJson(path: '$defs').collect { group -> group.value }
}

def helpText() {
    def lines = parameterGroups().collectMany { group ->
        ['', group.title] + group['properties'].collect { name, about -> "  --${name.padRight(22)}${about.description}" }
    }
    def usage = [
        'nextflow run txinfer [-profile NAME,...] --ANALYSIS SHEET --outdir DIR [parameters]',
        '',
        'Profiles: docker, podman, apptainer or singularity; slurm or awsbatch; and test, which needs no input.',
    ]
    return (usage + lines).join('\n')
}

// Whatever stands before a colon, in JSON and YAML alike.
def keysOfParamsFile() {
    def named = workflow.commandLine =~ /-params-file[ =](?:'([^']+)'|(\S+))/
    def path = named ? file(named[0][1] ?: named[0][2], glob: false) : null
    return path?.exists() ? path.text.findAll(/([\w-]+)["']?\s*:/) { _whole, key -> key } : []
}

// A misspelt parameter would change the result in silence. A site's own config may set others.
def refuseUnknownParameters() {
    def words = workflow.commandLine.tokenize().collect { word -> word.replaceAll(/^'|=.*|'$/, '') }
    // Nextflow turns --min-coverage into minCoverage.
    def typed = words.findAll { word -> word.startsWith('--') }.collectEntries { word -> [word.replace('-', '').toLowerCase(), word - '--'] }
    def listed = keysOfParamsFile()
    def given = params.keySet().collect { name -> typed[name.replace('-', '').toLowerCase()] ?: (name in listed ? name : null) }.findAll().unique()
    def unknown = given - parameterGroups().collectMany { group -> group['properties'].keySet() }
    if (unknown) {
        error("There is no parameter --${unknown.join(', --')}. Words are joined by _, and Nextflow's own options, such as -profile, take one dash. See the list with --help.")
    }
}

// No Python sees these. Nextflow would take `--max_memory 8` for bytes, and with a stray --queue run STAR on the login node.
def refuseBadPlacement() {
    parameterGroups().each { group ->
        group['properties'].each { name, about ->
            if (about.errorMessage && params[name] != null && !("${params[name]}" ==~ about.pattern)) {
                error("--${name} is '${params[name]}'. ${about.errorMessage}")
            }
        }
    }
    [queue: ['slurm', 'awsbatch'], account: ['slurm'], aws_region: ['awsbatch']].each { name, profiles ->
        if (params[name] && workflow.profile.tokenize(',').disjoint(profiles)) {
            error("--${name} needs -profile ${profiles.join(' or -profile ')}.")
        }
    }
}
