// What nextflow_schema.json says about each parameter, by name.
def describedParameters() {
    def groups = projectDir.resolve('nextflow_schema.json').splitJson(path: '$defs')
    return groups.collectEntries { group -> group.value['properties'] }
}

def helpText() {
    def lines = describedParameters().collect { name, about -> "  --${name.padRight(22)}${about.description}" }
    return (['nextflow run txinfer --ANALYSIS SHEET --outdir DIR [parameters]', ''] + lines).join('\n')
}

// A misspelt parameter would change the result in silence. A site's own config may set others.
def refuseUnknownParameters() {
    def words = workflow.commandLine.tokenize().collect { word -> word.replaceAll(/^'|=.*|'$/, '') }
    // Nextflow turns --min-coverage into minCoverage.
    def typed = words.findAll { word -> word.startsWith('--') }.collectEntries { word -> [word.replace('-', '').toLowerCase(), word - '--'] }
    def given = params.keySet().collect { name -> typed[name.replace('-', '').toLowerCase()] ?: ('-params-file' in words ? name : null) }.findAll().unique()
    def unknown = given - describedParameters().keySet()
    if (unknown) {
        error("There is no parameter --${unknown.join(', --')}. Words are joined by _. See the list with --help.")
    }
}
