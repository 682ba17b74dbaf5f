process KALLISTO_QUANT {
    tag "${id}"
    label 'threaded'

    input:
    tuple val(id), path(reads)
    path index
    val options
    val source

    output:
    tuple val(id), path('counts/*.tsv'), emit: counts
    path 'counts/run.json', emit: record

    script:
    """
    trophic-quantify ${index} ${reads} --name ${id} -o counts --threads ${task.cpus} ${options}
    """

    stub:
    """
    mkdir counts
    touch counts/${id}.tsv counts/run.json
    """
}
