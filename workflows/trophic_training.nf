include { optionalFile ; options } from '../modules/core/functions'
include { requireImages } from '../modules/core/images'
include { TROPHIC_SELECT } from '../modules/trophic/select'
include { TROPHIC_TUNE } from '../modules/trophic/tune'
include { TROPHIC_TRAIN } from '../modules/trophic/train'
include { TROPHIC_EVALUATE } from '../modules/trophic/evaluate'
include { TROPHIC_SCORE } from '../modules/trophic/score'

workflow TROPHIC_TRAINING {
    take:
    source

    main:
    requireImages(['trophic'])
    data = [params.trophic_training, params.labels, params.exclude, params.core_genes].collect { path -> optionalFile(path) }
    listed = optionalFile(params.features)
    learning = options(params.subMap('label', 'min_pfams', 'min_row_coverage', 'require', 'learner', 'seed'), [:])
    searching = "${learning} ${options(params.subMap('preset'), [:])}"

    written = channel.empty()
    if (!params.features) {
        written = TROPHIC_SELECT(data, [], searching, source).files
    }
    features = params.features ? channel.value(listed) : TROPHIC_SELECT.out.features
    TROPHIC_TUNE(data, features, searching, source)
    TROPHIC_TRAIN(data, features, TROPHIC_TUNE.out.tuned, learning, source)

    // It gets neither the selected features nor the tuned settings: each fold chooses its own.
    TROPHIC_EVALUATE(data, listed, "${searching} --tune ${params.features ? '' : '--select'} ${options(params.subMap('folds'), [:])}", source)
    if (params.cultures) {
        TROPHIC_SCORE(optionalFile(params.cultures), data[1], TROPHIC_TRAIN.out.model, options(params.subMap('label'), [:]), source)
        written = written.mix(TROPHIC_SCORE.out.files)
    }

    emit:
    written
        .mix(TROPHIC_TUNE.out.files, TROPHIC_TRAIN.out.model, TROPHIC_EVALUATE.out.files)
        .flatten()
        .filter { path -> path.name == 'run.json' }
        .map { record -> ["trophic_model/${record.parent.name}", record] }
}
