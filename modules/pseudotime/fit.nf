include { flagged ; image ; quoted } from '../core/task'

process PSEUDOTIME_FIT {
    tag "${id}"
    label 'sampling'
    container { image("${params.engine}".toLowerCase() == 'stan' ? 'stan' : 'pseudotime') }

    input:
    tuple val(id), path(table, stageAs: 'table/*'), path(markers, stageAs: 'markers/*'), val(options)
    env 'TXINFER_SOURCE'

    output:
    // A copy, since Nextflow would publish no file of a folder that is an output too.
    tuple val(id), path("summary/${id}"), emit: folder
    path "fits/${id}/**", emit: files

    script:
    """
    pseudotime-fit ${quoted(table)} ${flagged('--markers', markers)} -o fits/${id} --threads ${task.cpus} ${options}
    mkdir -p summary/${id} && cp fits/${id}/{cells.tsv,genes.tsv,diagnostics.tsv,run.json} summary/${id}
    """

    stub:
    """
    mkdir -p fits/${id} summary/${id}
    touch fits/${id}/cells.tsv
    """
}
