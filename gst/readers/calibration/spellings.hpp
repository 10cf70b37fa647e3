// What calibration tools call things. To read a new tool's files, add its words here.
#pragma once

#include "cuda/geometry/lens.hpp"
#include "gst/readers/calibration/fields.hpp"

namespace cudafft::spelling {

// Nine numbers; or Kalibr's fx, fy, cx, cy, after the model's own parameters.
inline constexpr Spellings kCameraMatrix =
    "cameramatrix cameramat cammat cammatrix cameramtx cammtx intrinsicmatrix intrinsicsmatrix "
    "cameraintrinsics "
    "calibrationmatrix intrinsicmat intrinsics intrinsic kmatrix kmx matrix mtx camk k m";
inline constexpr Spellings kCoefficients =
    "distortioncoefficients distortioncoefficient distortioncoeffs distortioncoeff distortioncoefs "
    "distcoefficients distcoeffs distcoeff distcoefs distcoef distortionparameters distortionparams "
    "distortioncoef distortioncoefficents distortionvector distparams distmatrix distmtx distvec "
    "distortionmatrix cameradistortion camdist distortions coefficients coeffs distortion dist dst dvec d";
// Maps whose keys belong to the camera around them, as those under the two lists above do.
inline constexpr Spellings kKeyGroups = "projectionparameters mirrorparameters affineparameters <<";
inline constexpr Spellings kKeyGroupWords = "focallength principalpoint radial tangential";
// Those that are not cameras may hold the size, or name the model.
inline constexpr Spellings kNoteWords = "meta info image video setting config calib camera";
// Keys that mean something else in such a map: its name, theirs, and ours.
inline constexpr Spellings kGroupedKeys[][3] = {{"dist", "parameters params", "coefficients"},
                                                {"dist", "type", "distortiontype"},
                                                {"focal", "x", "fx"},
                                                {"focal", "y", "fy"},
                                                {"principal", "x", "cx"},
                                                {"principal", "y", "cy"}};

inline constexpr Spellings kRadial = "radialdistortion radialdistortioncoefficients radial rdistort";
inline constexpr Spellings kTangential =
    "tangentialdistortion tangentialdistortioncoefficients tangential tdistort";
using Synonym = std::pair<Spellings, std::string_view>;
// vikit's and Theia's names for OpenCV's terms. ZED's names for a fisheye's list end in _FE.
inline constexpr Synonym kSynonyms[] = {
    {"camd0 d0 radialdistortion1", "k1"},     {"camd1 d1 radialdistortion2", "k2"},
    {"camd4 d4 radialdistortion3", "k3"},     {"radialdistortion4", "k4"},
    {"camd2 d2 tangentialdistortion1", "p1"}, {"camd3 d3 tangentialdistortion2", "p2"}};
inline constexpr Synonym kListSynonyms[] = {
    {"dfe", "d"}, {"dleftfe", "dleft"}, {"drightfe", "dright"}, {"mappingcoeffs", "mappingcoefficients"}};

inline constexpr Spellings kFocalX = "fx flx fu gamma1 mu focallengthx camfx";
inline constexpr Spellings kFocalY = "fy fly fv gamma2 mv focallengthy camfy";
inline constexpr Spellings kCentreX = "cx cu u0 ppx principalpointx principalptx camcx";
inline constexpr Spellings kCentreY = "cy cv v0 ppy principalpointy principalpty camcy";
// Both at once; or one focal length for both.
inline constexpr Spellings kFocal = "focallength f";
inline constexpr Spellings kCentre = "principalpoint";
// What makes a camera of Azure Kinect's, WoodScape's and Scaramuzza's keys, which name no focal length.
inline constexpr Spellings kFamilyMarks =
    "modelparameters cxoffset mappingcoefficients taylorcoefficient polyparameters";
// The focal length of the tools whose first pixel has its centre at (0.5, 0.5).
inline constexpr Spellings kCornerBasedFocal = "flx";

inline constexpr Spellings kWidth =
    "imagewidth imgwidth framewidth camwidth imgdistw imagew imgw camw width w cols";
inline constexpr Spellings kHeight =
    "imageheight imgheight frameheight camheight imgdisth imageh imgh camh height h rows";
inline constexpr Spellings kSize =
    "calibdimension cameraresolution imageresolution resolution imagesize imgsize framesize imagedimension "
    "imagersize imgwh dim size s";
inline constexpr Spellings kHeightFirstSize = "imageshape imgshape frameshape shape";

// Under any other key, these words may mean the picture's size, unless one of the second list is with them.
inline constexpr Spellings kSizeWords = "width height size shape resolution dim";
inline constexpr Spellings kOtherSizeWords =
    "new out rect undist crop roi board pattern square target grid marker view window";

struct ZedMode {
  std::string_view name;
  int width;
  int height;
};

inline constexpr ZedMode kZedModes[] = {{"2k", 2208, 1242}, {"fhd", 1920, 1080},     {"hd", 1280, 720},
                                        {"vga", 672, 376},  {"fhd1200", 1920, 1200}, {"svga", 960, 600},
                                        {"4k", 3840, 2160}, {"qhdplus", 3200, 1800}};

inline constexpr Spellings kRectification = "rectificationmatrix rectification rrect rectmatrix";
inline constexpr Spellings kProjection = "projectionmatrix projection prect";
// These may also be a camera's matrix times its pose.
inline constexpr Spellings kLooseProjection = "p projmatrix projmat proj";
inline constexpr Spellings kRotation = "r rotationmatrix rotation rot om";
inline constexpr Spellings kTranslation = "t translationvector translation trans";

// What tells a stereo pair's keys apart, besides a number: K_left, cameraMatrixR.
inline constexpr Spellings kSides = "left right l r";
inline constexpr Spellings kCameraName = "cameraname name id";

// Under the first keys an unknown word is an unknown lens. Under the others it may be a product's name, if
// another key settles the model; and a few words say nothing of the lens.
inline constexpr Spellings kModelKeys =
    "distortionmodel distortiontype distmodel modeltype intrinsictype digitallens";
inline constexpr Spellings kLooseModelKeys =
    "cameramodel cameratype cammodel camtype lensmodel lenstype model type projection projectiontype "
    "projectionmodel distortion";
inline constexpr Spellings kIdleWords =
    "none unknown camera rgb color colour depth ir infrared mono monocular stereo intrinsic intrinsics "
    "calibration";
inline constexpr Spellings kFisheyeFlags = "fisheyemodel isfisheye usefisheye useopencvfisheye fisheye";

struct ModelNames {
  Model model;
  Spellings names;
  size_t terms = 0;  // a list that ends the file with fewer has been cut
};

// A name that is not in the table is tried again without one of these before it.
inline constexpr Spellings kModelPrefixes =
    "calibrationlensdistortionmodel lensmodel rs2 distortion pinhole opencv";

// A projection comes before the distortion that may be named with it. `automatic` leaves the lens open.
inline constexpr ModelNames kModels[] = {
    {Model::unified, "omni omniradtan omninone omnidir omnidirectional mei unified"},
    {Model::double_sphere, "ds dsnone doublesphere"},
    {Model::eucm, "eucm eucmnone ucm extendedunified"},
    {Model::scaramuzza, "scaramuzza"},
    {Model::polynomial, "radialpoly"},
    {Model::realsense, "inversebrownconrady modifiedbrownconrady", 5},
    {Model::fisheye,
     "equidistant equi equidistantcamera fisheye equidistantfisheye kannalabrandt kannalabrandt4 "
     "kannalabrandt8 kb4 kb8 simplefisheye simpleradialfisheye radialfisheye",
     4},
    {Model::fov, "fov atan ftheta"},
    {Model::brown, "rationalpolynomial rational radtan8 radialtangential8 fullopencv opencv8 opencv12", 8},
    {Model::brown, "plumbbob radtan5 opencv5", 5},
    {Model::brown, "radtan radialtangential brown brownconrady opencv opencv4 standard simpleradial radial",
     4},
    {Model::agisoft, "frame"},
    {Model::pinhole, "none rectified lensmodelpinhole"},
    {Model::automatic, "pinhole simplepinhole perspective rectilinear"},
};
inline constexpr Spellings kUnsupportedModels =
    "thinprismfisheye radtanthinprismfisheye fisheye624 fisheye62 equirectangular radialdivision";

}  // namespace cudafft::spelling
