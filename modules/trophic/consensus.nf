include { flagged ; image } from '../core/task'

process TROPHIC_CONSENSUS {
    label 'light'
    container { image('tables') }

    input:
    path predictions
    path sheet, stageAs: 'sheet/*'
    val options
    env 'TXINFER_SOURCE'

    output:
    path 'consensus', emit: step

    script:
    """
    trophic-consensus ${predictions} ${flagged('--samples', sheet)} -o consensus ${options}
    """

    stub:
    """
    mkdir consensus
    """
}
