process PLATFORMS_CONCLUDE {
    label 'light'

    input:
    path prepared
    path results, stageAs: 'tasks/*'
    val source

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
