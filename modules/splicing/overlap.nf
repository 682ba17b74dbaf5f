include { image ; quoted } from '../core/task'

process SPLICING_OVERLAP {
    tag "${id}"
    label 'light'
    container { image('bseej') }

    input:
    tuple val(id), path(regtools), val(regtoolsVersion), path(portcullis), val(portcullisVersion), path(alignments, stageAs: 'bam/*')
    env 'TXINFER_SOURCE'

    output:
    tuple val(id), path('junctions/*.bed'), emit: bed
    path 'record.json', emit: record

    script:
    """
    splicing-overlap ${regtools} ${portcullis} -o junctions/${id}.bed --record record.json --alignments ${quoted(alignments)} \\
        --version regtools=${quoted(regtoolsVersion)} --version portcullis=${quoted(portcullisVersion)}
    """

    stub:
    """
    mkdir junctions
    touch junctions/${id}.bed record.json
    """
}
