process PSEUDOTIME_SIMULATE {
    label 'light'

    input:
    val source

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
