include { image } from '../core/task'

process PLATFORMS_SIMULATE {
    label 'light'
    container { image('platforms') }

    input:
    env 'TXINFER_SOURCE'

    output:
    path 'input', emit: folder

    script:
    """
    platforms-simulate -o input
    """

    stub:
    """
    mkdir input
    """
}
