import shutil

import pandas as pd

from txinfer.trophic.settings import EXCLUDED_CLADES, TaxonSettings
from txinfer.trophic.taxonomy import PROTIST_SPECIES, read_taxonomy


def test_marferret_strains_are_rolled_up_and_animals_left_out(data):
    entries = pd.read_csv(data / "trophic/marferret/MarFERReT.v1.1.1.metadata.csv").query("accepted == 'Y'")
    taxonomy = read_taxonomy(TaxonSettings(data / "trophic/upstream_of_tpm"))
    taxa = taxonomy.classify(entries["tax_id"].unique().tolist(), EXCLUDED_CLADES)
    assert len(taxa) == 453
    assert (taxa["status"] == "excluded clade: Metazoa").sum() == 35
    below = taxa[(taxa["species"] != "") & (taxa["species_taxid"] != taxa["taxid"])]
    assert len(below) >= 40
    assert set(taxonomy.nodes.loc[below["species_taxid"], "rank"]) == {"species"}
    spaced = taxonomy.find(["unclassified Chaetoceros", "uncultured eukaryote"]).tolist()
    assert PROTIST_SPECIES not in set(taxonomy.classify(spaced, [])["status"])


def test_a_taxtastic_table(data):
    taxonomy = read_taxonomy(TaxonSettings(data / "trophic/upstream_of_tpm/taxids1.taxtable"))
    assert taxonomy.classify([68336], [])["status"].tolist() == ["not a eukaryote"]


def test_a_zip_with_merged_taxids_and_synonyms(cruise, tmp_path):
    folder = shutil.copytree(cruise[0] / "taxonomy", tmp_path / "dump")
    (folder / "merged.dmp").write_text("77\t|\t101\t|\n")
    with (folder / "names.dmp").open("a") as names:
        names.write('101\t|\tVetus "nomen"\t|\t\t|\tsynonym\t|\n')
    shutil.make_archive(tmp_path / "taxdmp", "zip", folder)
    taxonomy = read_taxonomy(TaxonSettings(tmp_path / "taxdmp.zip"))
    taxids = taxonomy.find(["77", 'vetus "nomen"', "Fictomonas_viridis", "Nemo"]).tolist()
    assert taxonomy.classify(taxids, [])["species_taxid"].tolist() == [101, 101, 101, 0]
