include { isOn ; missingFile ; optionalFile ; options ; outputsOf ; removeStale ; samplesOf ; subfolder } from '../modules/core/functions'
include { requireImages } from '../modules/core/images'
include { LOOPS_CHECK } from '../modules/loops/check'
include { LOOPS_PREDICT } from '../modules/loops/predict'
include { LOOPS_EXTRACT } from '../modules/loops/extract'
include { LOOPS_TRAIN } from '../modules/loops/train'
include { LOOPS_PLAN } from '../modules/loops/plan'
include { LOOPS_TRIAL } from '../modules/loops/trial'
include { LOOPS_CONCLUDE } from '../modules/loops/conclude'

def filesOf(parameter) {
    return parameter ? "${parameter}".tokenize(',').collect { path -> optionalFile(path.trim()) } : []
}

workflow LOOPS {
    take:
    repertoire // one file, or none
    source

    main:
    requireImages(['tables', 'structures', 'keras'])
    trains = isOn(params.train_loops)
    learns = trains || params.compare_loops
    if (learns && !(params.solved_loops || params.structures)) {
        error('Give --solved_loops or --structures, to learn from.')
    }
    if ((params.solved_loops && !learns) || (params.loops_settings && !trains)) {
        error('--loops_settings needs --train_loops, and --solved_loops needs that or --compare_loops.')
    }
    if (trains && params.loops_model) {
        error('Give --train_loops or --loops_model, not both.')
    }
    running = options(params.subMap('preset', 'seed'), [:])
    learning = "${running} ${options(params.subMap('train_sets'), params.subMap('keep_broken'))}"
    solved = filesOf(params.solved_loops)
    tables = channel.value(solved)
    model = params.loops_model ? optionalFile(params.loops_model).listFiles().findAll { path -> path.name ==~ /model\.json|member_\d+\.npz/ }.sort() : []
    if (params.loops_model && !model) {
        error("${params.loops_model} holds no model of loops.")
    }
    records = channel.empty()

    if (params.structures) {
        shapes = options(params.subMap('fragment_rmsd', 'merge_threshold') + [clusters: params.shape_clusters], [fragments: params.loop_fragments])
        LOOPS_EXTRACT(filesOf(params.structures), optionalFile(params.like), "${running} ${shapes}", source)
        tables = LOOPS_EXTRACT.out.loops.map { found -> solved + [found] }
        records = records.mix(LOOPS_EXTRACT.out.record.map { record -> ['library', record] })
    }
    if (trains) {
        LOOPS_TRAIN(tables, optionalFile(params.loops_settings), learning, source)
        model = LOOPS_TRAIN.out.model
        records = records.mix(LOOPS_TRAIN.out.record.map { record -> ['model', record] })
    }
    if (params.compare_loops) {
        settings = optionalFile(params.compare_loops)
        sequences = optionalFile(params.test_sequences)
        splitting = "${learning} ${options(params.subMap('split', 'date', 'test_set', 'identity', 'folds', 'repeats'), params.subMap('drop_shared'))}"
        LOOPS_PLAN(tables, settings, sequences, splitting, source)
        LOOPS_TRIAL(LOOPS_PLAN.out.numbers.splitText().map { line -> line.trim() as Integer }, tables, settings, sequences, splitting, source)
        trials = LOOPS_TRIAL.out.folder.toSortedList { a, b -> a[0] <=> b[0] }.filter { all -> all }.map { all -> all.collect { each -> each[1] } }
        LOOPS_CONCLUDE(trials, tables, settings, sequences, splitting, source)
        records = records.mix(LOOPS_CONCLUDE.out.record.map { record -> ['comparison', record] })
    }

    LOOPS_CHECK(repertoire, source)
    listed = LOOPS_CHECK.out.samples
        .combine(repertoire)
        .map { json, path ->
            def fault = missingFile(json, path)
            fault ? error(fault) : samplesOf(json, path).sort { each -> each.id }.collectMany { each -> each.files.repertoire }
        }
    predicting = options(params.subMap('column', 'model_format', 'max_models'), params.subMap('add_flanks'))
    LOOPS_PREDICT(repertoire, LOOPS_CHECK.out.samples, listed, model, predicting, source)
    records = records.mix(LOOPS_PREDICT.out.record.map { record -> ['', record] })

    folder = file("${params.outdir}/loops", glob: false)
    earlier = ['', 'library', 'model', 'comparison'].collectEntries { name ->
        [name, outputsOf(subfolder(folder, name).resolve('run.json'), subfolder(folder, name))]
    }
    read = solved + filesOf(params.structures)

    emit:
    records.map { name, record -> [name ? "loops/${name}" : 'loops', removeStale(earlier[name], record, subfolder(folder, name), read)] }
}
