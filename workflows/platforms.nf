include { isOn ; options ; outputsOf ; removeStale ; subfolder } from '../modules/core/functions'
include { requireImages } from '../modules/core/images'
include { PLATFORMS_FIT } from '../modules/platforms/fit'
include { PLATFORMS_CALIBRATE } from '../modules/platforms/calibrate'
include { PLATFORMS_APPLY } from '../modules/platforms/apply'
include { PLATFORMS_TEST } from '../modules/platforms/test'
include { PLATFORMS_PREPARE } from '../modules/platforms/prepare'
include { PLATFORMS_TITRATE } from '../modules/platforms/titrate'
include { PLATFORMS_CONCLUDE } from '../modules/platforms/conclude'

workflow PLATFORMS {
    take:
    files // one map, from a parameter's name to its file
    given // that map's keys
    platform // of the new samples
    source

    main:
    requireImages(['platforms'])
    has_tables = 'array' in given || 'rnaseq' in given
    has_model = 'platforms_model' in given
    if (has_tables == has_model || (has_model && !('new_samples' in given || 'calibration' in given))) {
        error('Give --array, --rnaseq or both; or else --platforms_model with --new_samples.')
    }
    if (('new_samples' in given || 'calibration' in given) && !platform) {
        error('Give --platform array or --platform rnaseq, for the new samples.')
    }
    running = options(params.subMap('preset', 'seed'), [:])
    reading = options(params.subMap('array_scale', 'rnaseq_scale', 'genes_in'), [:])
    tables = files.map { each -> ['array', 'rnaseq', 'platforms', 'gene_map'].collect { name -> each[name] ?: [] } }
    gene_map = files.map { each -> each.gene_map ?: [] }
    records = channel.empty()

    if (has_model) {
        model = files.map { each -> ['model.json', 'model.npz'].collect { name -> each.platforms_model.resolve(name) } }
    }
    else {
        // A sheet that is given for --group alone trains no classifier.
        fitted = tables.map { array, rnaseq, labels, map -> [array, rnaseq, params.group && !params.label ? [] : labels, map] }
        PLATFORMS_FIT(fitted, "${reading} ${running} ${options(params.subMap('label', 'method', 'classifier'), params.subMap('no_rescale'))}", source)
        model = PLATFORMS_FIT.out.model
        records = records.mix(PLATFORMS_FIT.out.record.map { record -> ['', record] })
    }
    newcomers = options(params.subMap('genes_in') + [platform: platform, scale: params.new_samples_scale], [:])
    if ('calibration' in given) {
        PLATFORMS_CALIBRATE(model, files.map { each -> each.calibration }, gene_map, newcomers, source)
        model = PLATFORMS_CALIBRATE.out.model
        records = records.mix(PLATFORMS_CALIBRATE.out.record.map { record -> ['calibrated', record] })
    }
    if ('new_samples' in given) {
        PLATFORMS_APPLY(model, files.map { each -> each.new_samples }, gene_map, newcomers, source)
        records = records.mix(PLATFORMS_APPLY.out.record.map { record -> ['new_samples', record] })
    }
    if (params.group && has_tables) {
        comparison = options(params.subMap('group', 'contrast', 'reference', 'covariates', 'numeric_covariates'), [:])
        PLATFORMS_TEST(tables, "${reading} ${running} ${comparison}", source)
        records = records.mix(PLATFORMS_TEST.out.record.map { record -> ['differential', record] })
    }
    if (isOn(params.study)) {
        design = "${running} ${options(params.subMap('step', 'contrasts'), [:])}"
        PLATFORMS_PREPARE(tables, "${reading} ${design} ${options(params.subMap('label', 'methods', 'repeats'), [:])}", source)
        tasks = PLATFORMS_PREPARE.out.tasks.splitText().map { line -> line.tokenize() }
        PLATFORMS_TITRATE(tasks, PLATFORMS_PREPARE.out.matched, design, source)
        PLATFORMS_CONCLUDE(PLATFORMS_PREPARE.out.folder, PLATFORMS_TITRATE.out.result.toSortedList().filter { all -> all }, source)
        records = records.mix(PLATFORMS_CONCLUDE.out.record.map { record -> ['study', record] })
    }

    folder = file("${params.outdir}/platforms", glob: false)
    earlier = ['', 'calibrated', 'new_samples', 'differential', 'study'].collectEntries { name ->
        [name, outputsOf(subfolder(folder, name).resolve('run.json'), subfolder(folder, name))]
    }
    // What an earlier model made must not stay beside a new one.
    outdated = [calibrated: 'calibration', new_samples: 'new_samples']
        .findAll { _name, parameter -> !(parameter in given) }
        .collectMany { name, _parameter -> earlier[name] + [folder.resolve(name).resolve('run.json')] }

    emit:
    records
        .combine(files)
        .map { name, record, each ->
            [name ? "platforms/${name}" : 'platforms', removeStale(earlier[name] + (name ? [] : outdated), record, subfolder(folder, name), each.values())]
        }
}
