include { flagged } from '../core/functions'

process TROPHIC_CONSENSUS {
    label 'light'

    input:
    path predictions
    path sheet, stageAs: 'sheet/*'
    val options
    val source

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
