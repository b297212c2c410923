package nyx.shim.target;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** What a {@code load} message names. */
public interface Target {
    Class<?> owner();

    int line();

    Collection<String> params();

    int variants();

    /**
     * One item for each overload. Calling it builds the arguments, and gives the call itself.
     * {@code values} has text for other parameters, by their names.
     */
    List<Callable<Callable<Object>>> calls(String param, int variant, byte[] input, Map<?, ?> values);
}
