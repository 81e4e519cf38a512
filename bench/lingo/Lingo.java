import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.carrot2.clustering.Document;
import org.carrot2.clustering.lingo.LingoClusteringAlgorithm;
import org.carrot2.language.LanguageComponents;

/**
 * Groups pages with Carrot2's Lingo. A page is its query, then a line of title and
 * snippet for each result, then an empty line. Prints each page's groups, and last
 * the milliseconds that a page takes once the JVM is warm.
 */
public final class Lingo {
  record Hit(int number, String[] fields) implements Document {
    @Override
    public void visitFields(BiConsumer<String, String> consumer) {
      consumer.accept("title", fields[0]);
      consumer.accept("snippet", fields[1]);
    }
  }

  public static void main(String[] args) throws Exception {
    LanguageComponents english = LanguageComponents.loader().limitToLanguages("English").load().language("English");
    String[] pages = Files.readString(Path.of(args[0])).split("\n\n");
    long best = Long.MAX_VALUE;
    for (int round = 0; round < 6; round++) {
      long took = 0;
      for (String page : pages) {
        String[] lines = page.split("\n");
        List<Hit> hits = new ArrayList<>();
        for (int i = 1; i < lines.length; i++) {
          hits.add(new Hit(i - 1, lines[i].split("\t", -1)));
        }
        LingoClusteringAlgorithm lingo = new LingoClusteringAlgorithm();
        lingo.queryHint.set(lines[0]);
        long began = System.nanoTime();
        var clusters = lingo.cluster(hits.stream(), english);
        took += System.nanoTime() - began;
        if (round == 0) {
          System.out.println(clusters.stream().map(c -> c.getDocuments().stream().map(Hit::number).toList()).toList());
        }
      }
      best = Math.min(best, took);
    }
    System.out.println(best / 1e6 / pages.length);
  }
}
