process PFAM_JOIN {
    label 'light'

    input:
    path tables
    val source

    output:
    path 'annotation/pfam_hits.tbl', emit: hits

    script:
    """
    mkdir annotation
    cat ${tables} > annotation/pfam_hits.tbl
    """

    stub:
    """
    mkdir annotation
    cat ${tables} > annotation/pfam_hits.tbl
    """
}
