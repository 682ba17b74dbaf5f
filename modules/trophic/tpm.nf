include { flagged ; image ; quoted } from '../core/task'

process TROPHIC_TPM {
    label 'cohort'
    container { image('tpm') }

    input:
    path samples
    path counts, stageAs: 'counts/?/*'
    path lca, stageAs: 'lca/*'
    path hits, stageAs: 'hits/*'
    path taxonomy, stageAs: 'taxonomy/*'
    val options
    env 'TXINFER_SOURCE'

    output:
    path 'tpm', emit: step
    path 'tpm/tpm.tsv', emit: tpm

    script:
    """
    trophic-tpm ${samples} ${flagged('', counts)} --lca ${quoted(lca)} --pfam-hits ${quoted(hits)} \\
        --taxonomy ${quoted(taxonomy)} -o tpm --threads ${task.cpus} ${options}
    """

    stub:
    """
    mkdir tpm
    touch tpm/tpm.tsv
    """
}
