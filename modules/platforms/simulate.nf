process PLATFORMS_SIMULATE {
    label 'light'

    input:
    val source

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
