include { requireImages } from '../modules/core/images'
include { INDEX_PAGE } from '../modules/overview/index'
include { MULTIQC } from '../modules/overview/multiqc'

// The run.json of each folder of results that is there, by the folder's name.
def publishedRecords(outdir) {
    def nested = ['trophic_model', 'platforms', 'loops']
    def names = nested.findAll { name -> outdir.resolve(name).isDirectory() }.collectMany { name ->
        outdir.resolve(name).listFiles().collect { path -> "${name}/${path.name}".toString() }
    }
    return (['splicing', 'trophic', 'pseudotime', 'multiqc'] + nested + names)
        .collectEntries { name -> [name, outdir.resolve("${name}/run.json")] }
        .findAll { _name, path -> path.exists() }
}

// The output folder may have an index.html of the user's own.
def pageName(outdir) {
    def page = outdir.resolve('index.html')
    return page.exists() && !page.text.contains('<title>txinfer: ') ? 'txinfer.html' : 'index.html'
}

workflow OVERVIEW {
    take:
    records // each published folder's name, and its run.json
    logs // of STAR, fastp and kallisto
    source

    main:
    requireImages(['tables'])
    outdir = file("${params.outdir}", glob: false)
    MULTIQC(logs.toSortedList { a, b -> a.name <=> b.name }.filter { all -> all }, source)
    listed = records
        .mix(MULTIQC.out.record.map { record -> ['multiqc', record] })
        .toList()
        .filter { pairs -> pairs }
        .map { pairs ->
            def fresh = pairs.collectEntries { name, record -> [name.toString(), record] }
            def all = (publishedRecords(outdir) + fresh).sort()
            [all.keySet().toList(), all.values().toList(), all.keySet().toList() - fresh.keySet(), pageName(outdir)]
        }
    INDEX_PAGE(listed, source)
    INDEX_PAGE.out.page.subscribe { page -> log.info("All reports: ${outdir.resolve(page.name).toUriString()}") }
}
