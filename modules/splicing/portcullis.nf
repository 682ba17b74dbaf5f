process PORTCULLIS {
    tag "${id}"
    label 'cohort'
    container 'quay.io/biocontainers/portcullis:1.2.4--py38haf070c8_0'

    input:
    tuple val(id), path(alignments, stageAs: 'sample.bam')
    path fasta, stageAs: 'genome'

    output:
    tuple val(id), path('filt/sample.pass.junctions.tab'), env('VERSION'), emit: passed

    script:
    // No index is staged: beside one, `prep --force` leads to zero junctions and exit code 0.
    // The image's gzip may be BusyBox's, which does not pass plain text through.
    """
    if gzip -t < genome 2> /dev/null; then gzip -d < genome; else cat genome; fi > genome.fa
    portcullis prep --force -o prep genome.fa sample.bam
    portcullis junc -o junc/sample prep
    portcullis filt -n --max_length 500000 --min_cov 30 -o filt/sample prep junc/sample.junctions.tab
    rm -r genome.fa prep
    VERSION=\$(portcullis --version | sed -n 's/^portcullis //p')
    """

    stub:
    """
    mkdir filt
    touch filt/sample.pass.junctions.tab
    VERSION=stub
    """
}
