include { flagged ; quoted } from '../core/functions'

process TROPHIC_TPM {
    label 'cohort'

    input:
    path samples
    path counts, stageAs: 'counts/?/*'
    path lca, stageAs: 'lca/*'
    path hits, stageAs: 'hits/*'
    path taxonomy, stageAs: 'taxonomy/*'
    val options
    val source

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
