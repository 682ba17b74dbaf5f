include { image } from '../core/task'

process PFAM_JOIN {
    label 'light'
    container { image('tables') }

    input:
    path tables
    env 'TXINFER_SOURCE'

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
