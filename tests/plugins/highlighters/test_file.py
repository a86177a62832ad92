from hlbench import Catalog, Document, Prediction
from hlbench_plugins.highlighters.file import File


def test_it_serves_each_batch_by_id_and_passes_on_the_oracle_mark(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text('id,spans,oracle\na,"[[0, 1]]",1\nb,"[(1, 2)]",1\n')
    plugin = File(path)
    plugin.prepare(Catalog(["a", "b"], ["a", "b"]))
    assert list(plugin.highlight([Document("b", "xy")])) == [Prediction(((1, 2),))]
    assert plugin.provenance().oracle
