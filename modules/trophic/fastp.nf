include { flagged ; image } from '../core/task'

process FASTP {
    tag "${id}"
    label 'threaded'
    container { image('fastp') }

    input:
    tuple val(id), val(group), path(first, stageAs: 'fastq_1/lane?/*'), path(second, stageAs: 'fastq_2/lane?/*')
    val ready
    env 'TXINFER_SOURCE'

    output:
    tuple val(id), val(group), path('trimming/*.fastq.gz', arity: '1..2'), emit: reads
    path 'trimming/*.fastp.json', emit: log
    path 'trimming/run.json', emit: record

    script:
    """
    trophic-trim ${flagged('-1', first)} ${flagged('-2', second)} --name ${id} -o trimming --threads ${task.cpus}
    """

    stub:
    """
    mkdir trimming
    touch trimming/${id}_1.fastq.gz trimming/${id}.fastp.json trimming/run.json
    """
}
