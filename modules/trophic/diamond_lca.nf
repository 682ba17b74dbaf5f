include { quoted } from '../core/functions'

process DIAMOND_LCA {
    label 'threaded'

    input:
    path proteins
    path database, stageAs: 'database/*'
    val source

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
