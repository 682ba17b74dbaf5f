include { image ; quoted } from '../core/task'

process PFAM_SHARD {
    label 'cohort'
    container { image('hmmer') }

    input:
    path proteins
    path lca, stageAs: 'lca/*'
    path taxonomy, stageAs: 'taxonomy/*'
    val options
    env 'TXINFER_SOURCE'

    output:
    path 'shards/*.faa', emit: shards
    path 'shards/run.json', emit: record

    script:
    """
    trophic-shard ${proteins} --lca ${quoted(lca)} --taxonomy ${quoted(taxonomy)} -o shards ${options}
    """

    stub:
    """
    mkdir shards
    touch shards/0001.faa shards/run.json
    """
}
