include { image } from '../core/task'

process PSEUDOTIME_SIMULATE {
    label 'light'
    container { image('pseudotime') }

    input:
    env 'TXINFER_SOURCE'

    output:
    path 'input', emit: folder

    script:
    """
    pseudotime-simulate -o input
    """

    stub:
    """
    pseudotime-simulate -o input
    """
}
