include { image ; quoted } from '../core/task'

process DIAMOND_MAKEDB {
    label 'threaded'
    container { image('diamond') }

    input:
    path proteins, stageAs: 'proteins/*'
    path taxonMap, stageAs: 'taxon_map/*'
    path taxonomy, stageAs: 'taxonomy/*'
    val ready
    env 'TXINFER_SOURCE'

    output:
    path 'database/reference.dmnd', emit: database
    path 'database/run.json', emit: record

    script:
    """
    trophic-database ${quoted(proteins)} ${quoted(taxonMap)} --taxonomy ${quoted(taxonomy)} -o database --threads ${task.cpus}
    """

    stub:
    """
    mkdir database
    touch database/reference.dmnd database/run.json
    """
}
