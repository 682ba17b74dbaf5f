include { flagged ; image ; quoted } from '../core/task'

process TROPHIC_PREDICT {
    label 'cohort'
    container { image('trophic') }

    input:
    path table, stageAs: 'table/*'
    path model
    path sheet, stageAs: 'sheet/*'
    path taxonomy, stageAs: 'taxonomy/*'
    val options
    env 'TXINFER_SOURCE'

    output:
    path 'predict', emit: step
    path 'predict/predictions.tsv', emit: predictions

    script:
    """
    trophic-predict ${quoted(table)} --model ${model} ${flagged('--samples', sheet)} ${flagged('--taxonomy', taxonomy)} \\
        -o predict ${options}
    """

    stub:
    """
    mkdir predict
    touch predict/predictions.tsv
    """
}
