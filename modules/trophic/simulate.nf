include { image } from '../core/task'

process TROPHIC_SIMULATE {
    label 'light'
    container { image('trophic') }

    input:
    env 'TXINFER_SOURCE'

    output:
    path 'input', emit: folder

    script:
    """
    trophic-simulate -o input
    """

    stub:
    """
    mkdir input
    """
}
