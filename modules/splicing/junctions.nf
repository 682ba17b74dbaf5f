include { flagged ; image ; quoted } from '../core/task'

process SPLICING_JUNCTIONS {
    tag "${id}"
    label 'light'
    container { image('junctions') }

    input:
    tuple val(id), path(alignments, stageAs: 'bam/*')
    tuple path(fasta, stageAs: 'genome/*'), path(indexes, stageAs: 'genome/*')
    val options
    env 'TXINFER_SOURCE'

    output:
    tuple val(id), path('junctions/*.bed'), emit: bed
    path 'record.json', emit: record

    script:
    """
    splicing-junctions ${quoted(alignments)} ${flagged('--fasta', fasta)} -o junctions/${id}.bed \\
        --record record.json --allow-empty --threads ${task.cpus} ${options}
    """

    stub:
    """
    mkdir junctions
    touch junctions/${id}.bed record.json
    """
}
