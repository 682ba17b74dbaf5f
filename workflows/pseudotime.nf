include { missingFile ; optionalFile ; options ; outputsOf ; removeStale ; samplesOf } from '../modules/core/functions'
include { requireImages } from '../modules/core/images'
include { PSEUDOTIME_CHECK } from '../modules/pseudotime/check'
include { PSEUDOTIME_FIT } from '../modules/pseudotime/fit'
include { PSEUDOTIME_REPORT } from '../modules/pseudotime/report'

workflow PSEUDOTIME {
    take:
    sheet
    source

    main:
    requireImages(['tables', "${params.engine}".toLowerCase() == 'stan' ? 'stan' : 'pseudotime'])
    markers = optionalFile(params.markers)
    fitting = options(params.subMap('preset', 'engine', 'detection_limit', 'draws', 'max_draws', 'max_r_hat', 'interval', 'seed'), [:])
    defaults = options(params.subMap('up', 'down', 'transient', 'switch', 'layer', 'scale', 'blanks'), params.subMap('write_h5ad'))

    PSEUDOTIME_CHECK(sheet, markers, "${fitting} ${defaults}", source)
    jobs = PSEUDOTIME_CHECK.out.samples
        .combine(sheet)
        .flatMap { json, path ->
            def fault = missingFile(json, path)
            fault ? error(fault) : samplesOf(json, path)
        }
        .map { each ->
            def own = options(each.options, each.subMap('write_h5ad'))
            [each.id, each.files[each.kind], each.files.markers ?: (each.has_panel ? [] : markers), "${fitting} ${own}"]
        }
    PSEUDOTIME_FIT(jobs, source)
    fits = PSEUDOTIME_FIT.out.folder.toSortedList { a, b -> a[0] <=> b[0] }.filter { all -> all }.map { all -> all.collect { each -> each[1] } }
    PSEUDOTIME_REPORT(PSEUDOTIME_CHECK.out.samples, fits, source)

    folder = file("${params.outdir}/pseudotime", glob: false)
    earlier = outputsOf(folder.resolve('run.json'), folder)

    emit:
    PSEUDOTIME_REPORT.out.record
        .combine(jobs.flatMap { _id, table, own, _options -> [table, own].flatten() }.toList().map { paths -> [paths] })
        .map { record, paths -> ['pseudotime', removeStale(earlier, record, folder, paths)] }
}
