package consumer;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.autoconfigure.condition.ConditionEvaluationReport;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** The application without any lock, so that it also runs without the starter. */
@SpringBootApplication
public class Application {

    public static void main(String[] args) throws IOException {
        start(args).close();
        System.out.println("STARTED on Boot " + SpringBootVersion.getVersion() + ", without the starter");
    }

    /** Starts, and writes the configurations of Spring Boot whose conditions matched to a file. */
    static ConfigurableApplicationContext start(String[] args, Class<?>... beans) throws IOException {
        ConfigurableApplicationContext context =
                new SpringApplicationBuilder(Application.class).sources(beans).run(args);
        List<String> matches =
                ConditionEvaluationReport.get(context.getBeanFactory()).getConditionAndOutcomesBySource().entrySet().stream()
                        .filter(source -> source.getValue().isFullMatch() && !source.getKey().startsWith("dev.redlock."))
                        .map(source -> source.getKey())
                        .sorted()
                        .toList();
        if (matches.isEmpty()) {
            throw new IllegalStateException("The condition report has no matches");
        }
        Files.write(Path.of(context.getEnvironment().getRequiredProperty("condition-report")), matches);
        return context;
    }
}
