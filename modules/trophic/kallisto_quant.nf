include { image } from '../core/task'

process KALLISTO_QUANT {
    tag "${id}"
    label 'threaded'
    container { image('kallisto') }

    input:
    tuple val(id), path(reads)
    path index
    val options
    env 'TXINFER_SOURCE'

    output:
    tuple val(id), path('counts/*.tsv'), emit: counts
    path 'counts/*.kallisto.log', emit: log
    path 'counts/run.json', emit: record

    script:
    """
    trophic-quantify ${index} ${reads} --name ${id} -o counts --threads ${task.cpus} ${options}
    """

    stub:
    """
    mkdir counts
    touch counts/${id}.tsv counts/${id}.kallisto.log counts/run.json
    """
}
