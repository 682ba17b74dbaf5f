include { flagged ; image ; quoted } from '../core/task'

process STAR_ALIGN {
    tag "${id}"
    label 'threaded'
    container { image('star') }

    input:
    tuple val(id), path(first, stageAs: 'fastq_1/lane?/*'), path(second, stageAs: 'fastq_2/lane?/*')
    path index, stageAs: 'star_index'
    env 'TXINFER_SOURCE'

    output:
    tuple val(id), path('alignments/*.bam'), emit: bam
    path 'alignments/*.Log.final.out', emit: log
    path 'alignments/run.json', emit: record

    script:
    """
    splicing-align star_index ${flagged('-1', first)} ${flagged('-2', second)} --name ${id} -o alignments \\
        --threads ${task.cpus} --star-args=${quoted(task.ext.args ?: '')}
    """

    stub:
    """
    mkdir alignments
    touch alignments/${id}.bam alignments/${id}.Log.final.out alignments/run.json
    """
}
