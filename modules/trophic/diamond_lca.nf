include { image ; quoted } from '../core/task'

process DIAMOND_LCA {
    label 'threaded'
    container { image('diamond') }

    input:
    path proteins
    path database, stageAs: 'database/*'
    env 'TXINFER_SOURCE'

    output:
    path 'annotation/lca.tsv', emit: lca
    path 'annotation/run.json', emit: record

    script:
    """
    trophic-assign ${proteins} ${quoted(database)} -o annotation --threads ${task.cpus}
    """

    stub:
    """
    mkdir annotation
    touch annotation/lca.tsv annotation/run.json
    """
}
