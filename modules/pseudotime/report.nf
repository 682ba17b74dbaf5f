process PSEUDOTIME_REPORT {
    label 'light'

    input:
    path samples
    path fits, stageAs: 'fits/*'
    val source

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
