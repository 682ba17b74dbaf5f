include { flagged ; quoted } from '../core/functions'

process PSEUDOTIME_FIT {
    tag "${id}"
    label 'sampling'

    input:
    tuple val(id), path(table, stageAs: 'table/*'), path(markers, stageAs: 'markers/*'), val(options)
    val source

    output:
    tuple val(id), path("fits/${id}"), emit: folder
    path "fits/${id}/**", emit: files

    script:
    """
    pseudotime-fit ${quoted(table)} ${flagged('--markers', markers)} -o fits/${id} --threads ${task.cpus} ${options}
    """

    stub:
    """
    mkdir -p fits/${id}
    touch fits/${id}/cells.tsv
    """
}
