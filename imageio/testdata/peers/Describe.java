import ij.ImagePlus;
import ij.io.Opener;
import ij.measure.Calibration;
import java.lang.reflect.Array;
import java.util.Arrays;

/** Prints how ImageJ sees each file: its shape, then its first two samples and its last. */
public class Describe {
    public static void main(String[] paths) {
        for (String path : paths) {
            ImagePlus image = new Opener().openImage(path);
            Calibration size = image.getCalibration();
            Object first = image.getStack().getPixels(1);
            Object last = image.getStack().getPixels(image.getStackSize());
            System.out.println(image.getBitDepth() + " bits " + Arrays.toString(image.getDimensions())
                + " aspect " + (float) (size.pixelHeight / size.pixelWidth)
                + (size.scaled() && size.getUnit().startsWith("micron") ? " " + (float) size.pixelWidth + " by " + (float) size.pixelDepth + " micron" : "")
                + " " + Array.get(first, 0) + " " + Array.get(first, 1) + " " + Array.get(last, Array.getLength(last) - 1));
        }
    }
}
