process TROPHIC_SIMULATE {
    label 'light'

    input:
    val source

    output:
    path 'input', emit: folder

    script:
    """
    trophic-simulate -o input
    """

    stub:
    """
    mkdir input
    """
}
