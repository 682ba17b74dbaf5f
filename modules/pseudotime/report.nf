include { image } from '../core/task'

process PSEUDOTIME_REPORT {
    label 'light'
    container { image('tables') }

    input:
    path samples
    path fits, stageAs: 'fits/*'
    env 'TXINFER_SOURCE'

    output:
    path 'results/*', emit: files
    path 'results/run.json', emit: record

    script:
    """
    pseudotime-report ${samples} ${fits} -o results
    """

    stub:
    """
    mkdir results
    echo '{}' > results/run.json
    """
}
