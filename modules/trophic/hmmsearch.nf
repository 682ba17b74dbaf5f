include { image } from '../core/task'

process HMMSEARCH {
    tag "${shard.baseName}"
    label 'light'
    container { image('hmmer') }

    input:
    path shard
    path profiles
    path record
    env 'TXINFER_SOURCE'

    output:
    path '*.tbl', emit: hits

    script:
    """
    trophic-search ${shard} ${profiles} ${record} -o ${shard.baseName}.tbl --threads ${task.cpus}
    """

    stub:
    """
    touch ${shard.baseName}.tbl
    """
}
