include { image } from '../core/task'

process LOOPS_SIMULATE {
    label 'light'
    container { image('structures') }

    input:
    env 'TXINFER_SOURCE'

    output:
    path 'input', emit: folder

    script:
    """
    loops-simulate -o input
    """

    stub:
    """
    mkdir input
    """
}
