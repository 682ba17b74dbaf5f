include { image ; quoted } from '../core/task'

process PFAM_PROFILES {
    label 'light'
    container { image('hmmer') }

    input:
    path pfam, stageAs: 'pfam/*'
    path model
    val options
    env 'TXINFER_SOURCE'

    output:
    path 'profiles', emit: profiles
    path 'profiles/run.json', emit: record

    script:
    """
    trophic-profiles ${quoted(pfam)} ${model} -o profiles ${options}
    """

    stub:
    """
    mkdir profiles
    touch profiles/run.json
    """
}
