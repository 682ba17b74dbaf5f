include { image } from '../core/task'

process PLATFORMS_CONCLUDE {
    label 'light'
    container { image('platforms') }

    input:
    path prepared
    path results, stageAs: 'tasks/*'
    env 'TXINFER_SOURCE'

    output:
    path 'results/*', emit: files
    path 'results/run.json', emit: record

    script:
    """
    platforms-conclude ${prepared} ${results} -o results
    """

    stub:
    """
    mkdir results
    echo '{}' > results/run.json
    """
}
