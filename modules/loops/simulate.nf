process LOOPS_SIMULATE {
    label 'light'

    input:
    val source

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
