include { flagged ; image } from '../core/task'

process TROPHIC_MODEL {
    label 'light'
    container { image('trophic') }

    input:
    val ready
    path model, stageAs: 'given/model'
    path coreGenes, stageAs: 'core_genes/*'
    path references, stageAs: 'given/references'
    env 'TXINFER_SOURCE'

    output:
    path 'model', emit: model
    path 'model/run.json', emit: record

    script:
    """
    trophic-model ${flagged('--model', model)} ${flagged('--core-genes', coreGenes)} ${flagged('--references', references)} -o model
    """

    stub:
    """
    mkdir model
    touch model/run.json
    """
}
